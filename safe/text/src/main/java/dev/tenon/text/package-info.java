/** Embeds, reranks, classifies and tokenizes text with the models in Hugging Face directories. */
package dev.tenon.text;
