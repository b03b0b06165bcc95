"""The default: blank out the emotional words, and let a pretrained model fill the blanks."""
