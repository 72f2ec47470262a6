/** Serving a model of any format under load: joining requests into batches, and replacing the model while it runs. */
package dev.tenon.serving;
