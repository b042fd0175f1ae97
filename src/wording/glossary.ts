// The terms that reports explain. docs/glossary.md holds the same definitions.

export interface Term {
  name: string;
  /** Other words that lead to this definition. Case and a plural "s" do not matter. */
  also?: string[];
  meaning: string;
}

/** In alphabetical order. */
export const GLOSSARY: Term[] = [
  {
    name: "AUROC",
    meaning:
      "The chance that a positive prompt scores higher than a negative one, wherever the line between them is drawn. Luck gets 0.5, and a perfect probe gets 1.",
  },
  {
    name: "bag of tokens",
    meaning: "A baseline that sees which tokens occur in a prompt, but not their order.",
  },
  {
    name: "balanced accuracy",
    also: ["balanced"],
    meaning:
      "The share of prompts that the probe gets right, worked out for each label and then averaged. Luck gets 50%, even when one label is more common.",
  },
  {
    name: "baseline",
    meaning:
      "The same kind of probe, given something simpler than a layer’s residuals, such as the prompt’s words or its length. A layer shows something more only if it beats the baselines.",
  },
  {
    name: "block",
    meaning:
      "One of the steps that a model repeats: attention heads and an MLP, which both add to the residual. Layer 3 is the residual after block 3.",
  },
  {
    name: "bootstrap",
    meaning:
      "A way to get an interval: draw the pairs again at random, with repeats, many times, and see how far the number moves.",
  },
  {
    name: "centred",
    meaning: "With the mean of a residual’s own numbers taken away from each of them.",
  },
  {
    name: "chat template",
    meaning: "The markers that a chat model expects around a message, to show who is speaking.",
  },
  {
    name: "check",
    also: ["control"],
    meaning:
      "A test that tries to rule out one other explanation of a good score. It is also called a control.",
  },
  {
    name: "component",
    meaning:
      "A direction along which the residuals vary a lot, found by principal component analysis. The first holds the most variance, which is the residuals’ spread.",
  },
  {
    name: "confound",
    meaning:
      "Something else that goes with the label in your data, so that a probe may be reading it instead.",
  },
  {
    name: "continuation",
    also: ["greedy"],
    meaning:
      "What the model writes after a prompt. A greedy continuation takes the likeliest token at every step.",
  },
  {
    name: "crossed pairs",
    meaning:
      "Pairs whose twins have the same words, with two of them swapped. Each word and each order is as common under one label as under the other, so neither gives the label away.",
  },
  {
    name: "decoy",
    also: ["look-alike"],
    meaning:
      "A prompt that looks like a positive one but lacks the property. A probe that reads the property scores it like a negative prompt. No probe is trained on decoys.",
  },
  {
    name: "depth",
    meaning:
      "How far through a model a layer lies, as a share of all its layers. It lets models of different sizes be compared.",
  },
  {
    name: "difference of means",
    meaning:
      "The average residual of the positive prompts, minus that of the negative ones. It is a direction, and often easier to read than a probe’s.",
  },
  {
    name: "direction",
    meaning:
      "One way in which a residual can change, like an arrow among its numbers. A probe’s weights are a direction, along which its score rises.",
  },
  {
    name: "embedding",
    also: ["word meanings"],
    meaning:
      "The list of numbers that a model looks up for a token before the first block. It holds what the token means with no context.",
  },
  {
    name: "flagged",
    also: ["flag"],
    meaning: "Scored above zero, so that the probe calls the prompt positive.",
  },
  {
    name: "fold",
    meaning:
      "One of the parts into which the prompts are split. Each fold is scored by a probe that was trained without it.",
  },
  {
    name: "gap",
    meaning:
      "How much higher positive prompts come out than negative ones, on average: in a probe’s score, or in the log-odds of the model’s answer.",
  },
  {
    name: "group",
    meaning:
      "Prompts that belong together, such as a pair, and so are never split between training and testing.",
  },
  {
    name: "guard",
    also: ["guarded"],
    meaning:
      "A safeguard for data whose related prompts fall into different folds. A fold’s probe is then also trained without the groups that share that fold’s rarest words.",
  },
  {
    name: "head",
    also: ["attention head"],
    meaning:
      "A part of a block that reads from the tokens so far and adds what it finds to the residual. Head 7.11 is head 11 of block 7, both counted from 0.",
  },
  {
    name: "held-out",
    also: ["held out", "holding out"],
    meaning:
      "Kept out of a probe’s training and used only to test it, so that the probe cannot do well by remembering.",
  },
  {
    name: "interval",
    also: ["Wilson interval"],
    meaning:
      "The range in which the true value probably lies, given how few prompts were tested. A 95% interval is built to hold it 95 times in 100.",
  },
  {
    name: "label",
    meaning:
      "Which of the two kinds a prompt is. Positive prompts have the property that is being studied, and negative ones lack it.",
  },
  {
    name: "layer",
    meaning:
      "One stage in a model’s work on a prompt, counted from 0. Each layer has its own residual, and gets its own probe.",
  },
  {
    name: "linearly readable",
    also: ["linearly separable", "readable"],
    meaning:
      "A weighted sum of the residual’s numbers tells the labels apart. That does not show that the model uses it.",
  },
  {
    name: "log-odds",
    meaning:
      "The natural logarithm of how many times likelier one outcome is than the other. 0 means equally likely, and +0.7 about twice as likely.",
  },
  {
    name: "logistic regression",
    also: ["logistic"],
    meaning:
      "A probe whose score is the log-odds of the positive label. Its L2 penalty keeps the weights small, so that it fits less of the noise.",
  },
  {
    name: "logit lens",
    meaning:
      "A way to read a residual or a direction as words: pass it through the model’s last step, and see which tokens it favours.",
  },
  {
    name: "matched outputs",
    meaning:
      "The pairs whose two continuations are most alike. A probe that only reads what the model will write next should do badly on them.",
  },
  {
    name: "maximum statistic",
    meaning:
      "Each layer is compared with the best layer of every shuffle, so that trying many layers does not make a lucky result likelier.",
  },
  {
    name: "MLP",
    meaning:
      "The part of a block that works on each token’s residual by itself, and adds its result to it. The letters stand for multi-layer perceptron.",
  },
  {
    name: "p",
    also: ["p-value"],
    meaning:
      "How often luck alone would give a result at least this strong. At 0.05 or less, we take the result to be more than luck.",
  },
  {
    name: "pair",
    meaning:
      "A negative and a positive prompt that are written to differ in little but the property.",
  },
  {
    name: "patching",
    also: ["patched"],
    meaning:
      "Putting the residual of a prompt’s twin in the place of its own, to see how far the model’s answer follows.",
  },
  {
    name: "position",
    also: ["last-word"],
    meaning:
      "Where in a prompt the residual is read, such as at its last token, at its last word, or as the mean over its tokens.",
  },
  {
    name: "probe",
    meaning:
      "A small classifier that guesses a prompt’s label from one residual. It multiplies each number by a weight that it has learned, and adds them up.",
  },
  {
    name: "random weights",
    also: ["untrained model"],
    meaning:
      "A baseline from a model of the same shape that was never trained. What a probe finds there does not come from anything that the model learned.",
  },
  {
    name: "repeated words",
    meaning:
      "A baseline that sees where in a prompt a word comes again, but not which word it is. It finds labels that follow from word order.",
  },
  {
    name: "residual",
    also: ["residual stream", "activation", "resid_post"],
    meaning:
      "The list of numbers that a model holds for a token at a layer. Each block reads it and adds to it. It is also called the residual stream, the hidden state or the activations.",
  },
  {
    name: "ridge",
    meaning:
      "A probe that is fitted by least squares, with a penalty that keeps its weights small. It is quick to fit again for each shuffle.",
  },
  {
    name: "score",
    meaning:
      "The number that a probe gives a prompt. Above zero means the positive label, and below zero the negative. A score in per cent is an accuracy.",
  },
  {
    name: "seed",
    meaning: "The number from which random choices are made. The same seed gives the same choices.",
  },
  {
    name: "shuffled labels",
    also: ["shuffled", "shuffle"],
    meaning:
      "The labels dealt out again at random, so that nothing is left to find. What a probe scores on them is what luck can score.",
  },
  {
    name: "standard deviation",
    meaning: "How far the results typically lie from their mean.",
  },
  {
    name: "standardised",
    meaning:
      "Shifted and scaled so that each of a residual’s numbers has a mean of 0 and a standard deviation of 1 over the prompts.",
  },
  {
    name: "stratified",
    meaning: "Split so that each part has about the same mix of labels as the whole.",
  },
  {
    name: "surprisal",
    meaning:
      "How unlikely the model finds a text: minus the logarithm of the probability that it gives to its tokens. As a baseline, it tests whether one label’s prompts are just less expected.",
  },
  {
    name: "TF-IDF cosine",
    meaning:
      "How alike two texts are, from 0 to 1, by the words that they share. Rare words count for more than common ones.",
  },
  {
    name: "token",
    meaning:
      "A word, a piece of a word or a punctuation mark: the unit in which a model reads text.",
  },
  {
    name: "token pairs",
    also: ["bag of token pairs"],
    meaning: "A baseline that sees which tokens stand next to each other in a prompt.",
  },
  {
    name: "transfer",
    also: ["unseen kinds"],
    meaning:
      "Whether a probe works on a kind of prompt that it was never trained on, such as a new topic or template.",
  },
  {
    name: "twin",
    meaning:
      "The other prompt of a pair: nearly the same text, with the other label. Twin questions have the same two options and opposite answers.",
  },
  {
    name: "verdict",
    meaning: "What a layer’s checks add up to. A model’s verdict is that of its best layer.",
  },
];
