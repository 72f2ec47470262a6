/** The provider that lets {@code Model.load} open a Hugging Face directory. */
package dev.tenon.text.internal.backend;
