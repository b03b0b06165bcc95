"""EDL-Meta (Zhao & Ma, EMNLP 2019), a module a step."""
