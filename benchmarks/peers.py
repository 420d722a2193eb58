"""The systems to compare with. Each is built from labelled examples, and gives a request's intent and a score."""

import re
from collections.abc import Callable, Sequence

import bm25s
import Stemmer
from rapidfuzz import fuzz, process, utils
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from npcforge_cli.evaluation import Case

Predict = Callable[[str], tuple[str | None, float]]


def linear_svm(examples: Sequence[Case]) -> Predict:
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    model = make_pipeline(make_union(words, letters), LinearSVC(random_state=0))
    model.fit([case.text for case in examples], [case.intent for case in examples])
    features, classifier = model[0], model[1]
    by_feature = classifier.coef_.T.copy()  # scikit-learn would otherwise copy this for every request

    def predict(text: str) -> tuple[str, float]:
        scores = (features.transform([text]) @ by_feature)[0] + classifier.intercept_
        return classifier.classes_[scores.argmax()], scores.max()

    return predict


def bm25(examples: Sequence[Case]) -> Predict:
    stemmer, index = Stemmer.Stemmer("english"), bm25s.BM25()

    def stems(text: str) -> list[str]:
        return stemmer.stemWords(re.findall(r"\w+", text.lower())) or [""]

    index.index([stems(case.text) for case in examples], show_progress=False)

    def predict(text: str) -> tuple[str | None, float]:
        found, scores = index.retrieve([stems(text)], k=1, show_progress=False)
        return examples[found[0, 0]].intent, scores[0, 0]

    return predict


def fuzzy_scan(examples: Sequence[Case]) -> Predict:
    texts = [utils.default_process(case.text) for case in examples]

    def predict(text: str) -> tuple[str | None, float]:
        _, score, number = process.extractOne(utils.default_process(text), texts, scorer=fuzz.token_set_ratio)
        return examples[number].intent, score

    return predict


def fuzzy_loop(examples: Sequence[Case]) -> Predict:
    """The scan as one would first write it. `extractOne` is quicker, since it prepares the request once."""
    texts = [utils.default_process(case.text) for case in examples]

    def predict(text: str) -> tuple[str | None, float]:
        request = utils.default_process(text)
        scores = [fuzz.token_set_ratio(request, each) for each in texts]
        return examples[scores.index(best := max(scores))].intent, best

    return predict


PEERS = {"TF-IDF + linear SVM (trained)": linear_svm, "bm25s": bm25, "rapidfuzz scan": fuzzy_scan}
