/** The models that split one word into tokens: WordPiece, BPE, Unigram and WordLevel. */
package dev.tenon.text.internal.vocabulary;
