/** What calling an operator by name needs below the public classes: argument validation and the names mode. */
package dev.tenon.torch.internal.aten;
