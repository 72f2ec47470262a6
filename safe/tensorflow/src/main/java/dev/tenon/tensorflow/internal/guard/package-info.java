/** Refuses the inputs on which a kernel would end the process. */
package dev.tenon.tensorflow.internal.guard;
