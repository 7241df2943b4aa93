"""The original methods and data, by the keys that `Study.close` takes."""

from collections.abc import Collection, Iterable

from markupsafe import Markup

from ssnkit.checks import require_choice
from ssnkit.datasets.download import FILES
from ssnkit.report.text import markdown

GO_RELEASE = "2022-07-01"
OF_DATA = {
    "osteosarcoma": "buddingh",
    "liver": "tcga",
    "breast_train": "tcga",
    "breast_test": "tcga",
    "targetscan": "targetscan",
    "mircode": "mircode",
}
CITATIONS = {
    "lioness": "Kuijjer ML, Tung MG, Yuan G, Quackenbush J, Glass K (2019). Estimating sample-specific regulatory "
    "networks. *iScience* 14:226–240.",
    "lionessr": "Kuijjer ML, Hsieh PH, Quackenbush J, Glass K (2019). lionessR: single sample network inference in R. "
    "*BMC Cancer* 19:1003.",
    "sponge": "List M, Dehghani Amirabad A, Kostka D, Schulz MH (2019). Large-scale inference of competing endogenous "
    "RNA networks with sparse partial correlation. *Bioinformatics* 35:i596–i604.",
    "limma": "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential expression in "
    "microarray experiments. *Statistical Applications in Genetics and Molecular Biology* 3:3.",
    "glmnet": "Friedman J, Hastie T, Tibshirani R (2010). Regularization paths for generalized linear models via "
    "coordinate descent. *Journal of Statistical Software* 33:1–22.",
    "benjamini_hochberg": "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. *Journal of the Royal Statistical Society B* 57:289–300.",
    "freedman_lane": "Freedman D, Lane D (1983). A nonstochastic interpretation of reported significance levels. "
    "*Journal of Business & Economic Statistics* 1:292–298.",
    "westfall_young": "Westfall PH, Young SS (1993). *Resampling-Based Multiple Testing: Examples and Methods for "
    "p-Value Adjustment*. Wiley.",
    "ssn": "Liu X, Wang Y, Ji H, Aihara K, Chen L (2016). Personalized characterization of diseases using "
    "sample-specific networks. *Nucleic Acids Research* 44:e164.",
    "sweet": "Chen HH et al. (2023). SWEET: a single-sample network inference method for deciphering individual "
    "features in disease. *Briefings in Bioinformatics* 24:bbad032.",
    "bonobo": "Saha E et al. (2024). Bayesian inference of sample-specific coexpression networks. "
    "*Genome Research* 34:1397–1410.",
    "panda": "Glass K, Huttenhower C, Quackenbush J, Yuan GC (2013). Passing messages between biological networks to "
    "refine predicted interactions. *PLoS ONE* 8:e64832.",
    "spongeffects": "Boniolo F et al. (2023). spongEffects: ceRNA modules offer patient-specific insights into the "
    "miRNA regulatory landscape. *Bioinformatics* 39:btad276.",
    "ledoit_wolf": "Ledoit O, Wolf M (2004). A well-conditioned estimator for large-dimensional covariance matrices. "
    "*Journal of Multivariate Analysis* 88:365–411.",
    "go": "Ashburner M et al. (2000). Gene Ontology: tool for the unification of biology. *Nature Genetics* 25:25–29.",
    "go_update": "The Gene Ontology Consortium (2023). The Gene Ontology knowledgebase in 2023. *Genetics* "
    f"224:iyad031. This report uses the release of {GO_RELEASE}, under CC BY 4.0.",
    "igraph": "Csárdi G, Nepusz T (2006). The igraph software package for complex network research. "
    "*InterJournal Complex Systems* 1695.",
    "buddingh": "Buddingh EP et al. (2011). Tumor-infiltrating macrophages are associated with metastasis suppression "
    "in high-grade osteosarcoma. *Clinical Cancer Research* 17:2110–2119.",
    "tcga": "The Cancer Genome Atlas Research Network et al. (2013). The Cancer Genome Atlas Pan-Cancer analysis "
    "project. *Nature Genetics* 45:1113–1120.",
    "targetscan": "Agarwal V, Bell GW, Nam JW, Bartel DP (2015). Predicting effective microRNA target sites in "
    "mammalian mRNAs. *eLife* 4:e05005.",
    "mircode": "Jeggari A, Marks DS, Larsson E (2012). miRcode: a map of putative microRNA target sites in the long "
    "non-coding transcriptome. *Bioinformatics* 28:2062–2063.",
}
DOIS = {
    "benjamini_hochberg": "10.1111/j.2517-6161.1995.tb02031.x",
    "bonobo": "10.1101/gr.279117.124",
    "freedman_lane": "10.1080/07350015.1983.10509354",
    "glmnet": "10.18637/jss.v033.i01",
    "go": "10.1038/75556",
    "go_update": "10.1093/genetics/iyad031",
    "ledoit_wolf": "10.1016/S0047-259X(03)00096-4",
    "limma": "10.2202/1544-6115.1027",
    "lioness": "10.1016/j.isci.2019.03.021",
    "lionessr": "10.1186/s12885-019-6235-7",
    "mircode": "10.1093/bioinformatics/bts344",
    "panda": "10.1371/journal.pone.0064832",
    "sponge": "10.1093/bioinformatics/btz314",
    "spongeffects": "10.1093/bioinformatics/btad276",
    "ssn": "10.1093/nar/gkw772",
    "sweet": "10.1093/bib/bbad032",
    "targetscan": "10.7554/eLife.05005",
    "tcga": "10.1038/ng.2764",
}


def references(keys: Iterable[str], files: Collection[str]) -> list[Markup]:
    """The references of these keys, and of the published data among the files that were read."""
    of_data = [key for name, key in OF_DATA.items() if set(FILES[name]) <= set(files)]
    wanted = [own for key in (*keys, *of_data) for own in (("go", "go_update") if key == "go" else (key,))]
    return [_reference(key) for key in dict.fromkeys(wanted)]


def _reference(key: str) -> Markup:
    require_choice(key, tuple(CITATIONS), "A citation")
    text = Markup(markdown(CITATIONS[key]).strip().removeprefix("<p>").removesuffix("</p>"))
    return text + Markup(' <a href="https://doi.org/{0}">doi:{0}</a>').format(DOIS[key]) if key in DOIS else text
