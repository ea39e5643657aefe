"""Machine translation, scored by chrF, BLEU and TER."""
