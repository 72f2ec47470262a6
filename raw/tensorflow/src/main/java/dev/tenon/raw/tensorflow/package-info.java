/**
 * TensorFlow's C API, one to one and in its own spelling. The functions are static methods of the {@code Api} classes.
 * Nothing is checked: a mistake here can end the process, as it would in C.
 *
 * <p>A pointer that a function returns is freed by the matching {@code TF_Delete} function. A struct that Java
 * allocates, or that a function returns by value, is freed by closing it.
 */
package dev.tenon.raw.tensorflow;
