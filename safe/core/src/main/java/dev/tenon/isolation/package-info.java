/** Process isolation: the provider that forwards a model's calls to a worker process, and survives its failures. */
package dev.tenon.isolation;
