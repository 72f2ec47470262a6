/**
 * The JMH benchmarks. Each needs the system property {@code models}, the directory that {@code make_models.py} wrote.
 * Where one compares libraries, its parameter {@code library} names them, and Tenon's name starts with "tenon".
 */
package dev.tenon.benchmarks;
