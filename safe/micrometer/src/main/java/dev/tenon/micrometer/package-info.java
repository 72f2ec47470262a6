/** Micrometer meters for the models in a process. */
package dev.tenon.micrometer;
