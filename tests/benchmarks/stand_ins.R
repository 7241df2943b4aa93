# Stand-ins for SPONGE: short loops over the R functions that it spends its time in.
# Rscript stand_ins.R JOB FOLDER reads its input from the folder, and leaves result.csv and seconds.txt there.
suppressMessages({
  library(glmnet)
  library(ppcor)
})
arguments <- commandArgs(TRUE)
setwd(arguments[2])
read_matrix <- function(name) as.matrix(read.csv(name, row.names = 1, check.names = FALSE))
timed <- function(work) {
  seconds <- system.time(result <- work())[["elapsed"]]
  writeLines(format(seconds), "seconds.txt")
  result
}

step_a <- function() {
  genes <- read_matrix("genes.csv")
  mirnas <- read_matrix("mirnas.csv")
  candidates <- with(read.csv("targets.csv"), split(mirna, gene))
  select <- function(seed) {
    set.seed(seed)
    do.call(rbind, lapply(names(candidates), function(gene) {
      fits <- lapply(0:10 / 10, function(a) cv.glmnet(mirnas[, candidates[[gene]]], genes[, gene], alpha = a))
      slopes <- coef(fits[[which.min(sapply(fits, function(fit) min(fit$cvm)))]], "lambda.min")[-1, 1]
      data.frame(seed = seed, gene = gene, mirna = names(slopes), coefficient = slopes)
    }))
  }
  rbind(select(1), timed(function() select(2)))
}

step_b <- function() {
  genes <- read_matrix("genes.csv")
  mirnas <- read_matrix("mirnas.csv")
  pairs <- read.csv("pairs.csv")
  shared <- strsplit(pairs$mirnas, ", ")
  timed(function() data.frame(mscor = sapply(seq_along(shared), function(k) {
    a <- genes[, pairs$gene_a[k]]
    b <- genes[, pairs$gene_b[k]]
    cor(a, b) - pcor.test(a, b, mirnas[, shared[[k]]])$estimate
  })))
}

null_draws <- function() {
  covariance <- read_matrix("covariance.csv")
  set.seed(1)
  timed(function() data.frame(mscor = replicate(10000, {
    cohort <- MASS::mvrnorm(364, rep(0, ncol(covariance)), covariance)
    cor(cohort[, 1], cohort[, 2]) - pcor(cohort)$estimate[1, 2]
  })))
}

write.csv(get(arguments[1])(), "result.csv", row.names = FALSE)
