/** Runs any number of texts through a model in bounded batches, which concurrent callers share. */
package dev.tenon.text.internal.batch;
