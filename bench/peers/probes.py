#!/usr/bin/env python3
"""One layer's held-out logistic probes in scikit-learn, with its default solver and tolerance.

    probes.py FEATURES.npy DESIGN.json

DESIGN holds `labels`, and `foldSets`: lists that give each row's fold.
"""
from timing import report

import json
import sys

import numpy as np
from sklearn.linear_model import LogisticRegression

rows = np.load(sys.argv[1]).astype(float)
design = json.load(open(sys.argv[2]))
labels = np.array(design["labels"])


def accuracies():
    features = (rows - rows.mean(0)) / rows.std(0)
    probe = LogisticRegression(C=len(rows) / (0.025 * (features**2).sum()), class_weight="balanced")
    found = []
    for folds in map(np.array, design["foldSets"]):
        right = 0
        for fold in np.unique(folds):
            test = folds == fold
            right += (probe.fit(features[~test], labels[~test]).predict(features[test]) == labels[test]).sum()
        found.append(right / len(rows))
    return found


report(accuracies, 3 if len(rows) < 10_000 else 1)
