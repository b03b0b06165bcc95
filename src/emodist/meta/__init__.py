"""EDL-Meta (Zhao & Ma, EMNLP 2019). stages/README.md maps the paper to these modules."""
