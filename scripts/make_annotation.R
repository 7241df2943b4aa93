# Make data/go_processes.gmt.gz and data/human_genes.tsv.gz. From the project's root:
#   apt-get install r-bioc-org.hs.eg.db r-bioc-go.db
#   Rscript scripts/make_annotation.R
suppressMessages({
  library(org.Hs.eg.db)
  library(GO.db)
})

write_packed <- function(lines, path) {
  file <- gzfile(path, "wb", compression = 9)
  writeLines(lines, file)
  close(file)
}
lookup <- function(ids, column) suppressMessages(select(org.Hs.eg.db, ids, column, "ENTREZID"))

genes <- lookup(keys(org.Hs.eg.db), c("SYMBOL", "GENENAME", "GENETYPE"))

# GO2ALLEGS gives each term the genes of all its descendants as well.
members <- as.list(org.Hs.egGO2ALLEGS)
members <- members[which(Ontology(names(members)) == "BP")]
symbol <- genes$SYMBOL[match(unlist(members), genes$ENTREZID)]
members <- split(symbol, rep(names(members), lengths(members)))
members <- lapply(members, function(set) sort(unique(set), method = "radix"))
members <- members[lengths(members) >= 10 & lengths(members) <= 500]
lines <- paste(Term(names(members)), names(members), sapply(members, paste, collapse = "\t"), sep = "\t")
write_packed(lines, "data/go_processes.gmt.gz")

# NCBI files long and short non-coding RNAs under one type; the short ones are known by their names.
short <- "^(microRNA |RNA, |RNA component of|vault RNA|small (Cajal|NF90|nucle)|piwi-interacting|ribonuclease P RNA)"
noncoding <- genes$GENETYPE == "ncRNA"
genes$GENETYPE[noncoding & !grepl(short, genes$GENENAME)] <- "lncRNA"
genes$GENETYPE[noncoding & grepl("host gene", genes$GENENAME)] <- "lncRNA"
genes$GENETYPE[noncoding & genes$GENETYPE != "lncRNA" & grepl("^microRNA ", genes$GENENAME)] <- "miRNA"

genes <- merge(genes, lookup(genes$ENTREZID, "ENSEMBL"))
# An Ensembl gene that NCBI splits goes to the oldest record, which is the gene rather than a read-through.
genes <- genes[order(as.numeric(genes$ENTREZID), genes$ENSEMBL, method = "radix"), ]
genes$ENSEMBL[duplicated(genes$ENSEMBL)] <- NA
named <- genes$GENETYPE %in% c("protein-coding", "lncRNA") & !grepl("^LOC[0-9]", genes$SYMBOL)
unlisted <- !genes$ENTREZID %in% genes$ENTREZID[!is.na(genes$ENSEMBL)] & !duplicated(genes$ENTREZID)
genes <- genes[!is.na(genes$ENSEMBL) | (named & unlisted), ]
genes$ENSEMBL[is.na(genes$ENSEMBL)] <- ""
lines <- paste(genes$ENSEMBL, genes$SYMBOL, genes$ENTREZID, genes$GENETYPE, sep = "\t")
write_packed(c("ensembl\tsymbol\tentrez\ttype", lines), "data/human_genes.tsv.gz")
