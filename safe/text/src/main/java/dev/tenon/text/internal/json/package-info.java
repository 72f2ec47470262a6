/** Reads a model directory's JSON files, with errors that name the file and the key. */
package dev.tenon.text.internal.json;
