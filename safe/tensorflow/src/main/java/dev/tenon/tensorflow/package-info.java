/**
 * What only TensorFlow offers: eager ops, from {@link dev.tenon.tensorflow.EagerContext}, and graph inspection, from
 * {@link dev.tenon.tensorflow.GraphInfo}. Models are loaded with {@link dev.tenon.Model}.
 */
package dev.tenon.tensorflow;
