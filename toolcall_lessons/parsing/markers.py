"""Markers that mean the same in every dialect."""

REASONING = {"<think>": "</think>", "[THINK]": "[/THINK]"}
END_OF_REASONING = tuple(REASONING.values())
# Servers usually remove these, but not always.
END_OF_TURN = (
    "<|im_end|>",
    "</s>",
    "<|eom_id|>",
    "<|eot_id|>",
    "<|eom|>",
    "<|eot|>",
    "<｜end▁of▁sentence｜>",
)
FENCE = "```"
