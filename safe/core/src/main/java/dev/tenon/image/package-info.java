/** Turns images into tensors. Only this package needs the module {@code java.desktop}. */
package dev.tenon.image;
