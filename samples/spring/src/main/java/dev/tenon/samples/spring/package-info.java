/** A semantic search service on Spring Boot and virtual threads. */
package dev.tenon.samples.spring;
