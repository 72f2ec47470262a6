/** The graph of one call with known shapes, and the builder through which a back end describes it. */
package dev.tenon.executor.graph;
