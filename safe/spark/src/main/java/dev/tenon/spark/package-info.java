/** Scoring a Spark DataFrame with a model of any format: see {@link dev.tenon.spark.ModelTransformer}. */
package dev.tenon.spark;
