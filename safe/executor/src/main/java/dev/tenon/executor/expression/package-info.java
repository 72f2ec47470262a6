/** Elementwise arithmetic as data, shared by graphs and kernel generators. */
package dev.tenon.executor.expression;
