/** One class for each family of models: its settings in {@code config.json}, its weights and its layers. */
package dev.tenon.text.internal.architecture;
