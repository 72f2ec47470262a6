/** The stages of a {@code tokenizer.json}: added tokens, normalizer, pre-tokenizer, post-processor and decoder. */
package dev.tenon.text.internal.tokenizer;
