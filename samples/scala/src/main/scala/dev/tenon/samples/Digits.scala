package dev.tenon.samples

import com.google.gson.JsonParser
import dev.tenon.io.Npy
import dev.tenon.{Model, Tensor}

import java.nio.file.{Files, Path}
import scala.jdk.CollectionConverters.*
import scala.util.Using

/** Classifies 360 held-out images of digits, with the same code for each format. Run it in the checkout's root. */
@main def classifyDigits(): Unit = Digits.report(Path.of("safe/testing/corpus")).foreach(println)

object Digits:
  /** One line for each model. */
  def report(corpus: Path): Seq[String] =
    for name <- Seq("tensorflow/digits_mlp/model", "torch/digits_mlp/model.pt", "torch/digits_mlp/model.pt2") yield
      val model = corpus.resolve(name)
      val truth = labels(model.resolveSibling("case.json"))
      val guesses = classify(model, Npy.read(model.resolveSibling("inputs/pixels.npy")))
      s"$name: ${guesses.zip(truth).count(_ == _)} of ${truth.size} right"

  /** The likeliest digit for each row of 64 pixels. */
  def classify(path: Path, pixels: Tensor): Seq[Int] =
    Using.resource(Model.load(path)): model =>
      val scores = model.run(Map("pixels" -> pixels).asJava).single.toFloatArray
      scores.grouped(10).map(row => row.indexOf(row.max)).toSeq

  private def labels(file: Path): Seq[Int] =
    val json = JsonParser.parseString(Files.readString(file)).getAsJsonObject
    json.getAsJsonArray("labels").asScala.map(_.getAsInt).toSeq
