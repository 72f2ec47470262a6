package dev.tenon.samples

import dev.tenon.tensorflow.AttrValue.*
import dev.tenon.testing.Corpus
import dev.tenon.{DType, Model, Tensor}
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

import scala.concurrent.Await
import scala.concurrent.duration.*
import scala.jdk.CollectionConverters.*
import scala.util.Using

class SamplesTest:
  private val doubler = Corpus.path("serving/torch/times2")

  @Test def digitsGetsAsManyRightAsPython(): Unit =
    val expected = Seq(
      "tensorflow/digits_mlp/model: 349 of 360 right",
      "torch/digits_mlp/model.pt: 351 of 360 right",
      "torch/digits_mlp/model.pt2: 351 of 360 right"
    )
    assertEquals(expected, Digits.report(Corpus.path("")))

  @Test def theCallsGiveTheModelsResults(): Unit =
    assertEquals(Seq(2f, 4f, 6f, 8f), Tour.loadAndRun(doubler).toSeq)
    Using.resource(Model.load(doubler)): model =>
      assertEquals(Tensor.of(Array(6f)), Await.result(Tour.score(model, Tensor.of(Array(3f))), 1.minute).single)

  @Test def errorsMatchOnTheirCode(): Unit =
    assertEquals("TORCHSCRIPT", Tour.tryToLoad(doubler))
    assertEquals("no such model", Tour.tryToLoad(Corpus.path("absent")))

  @Test def attributesMatchOnTheirType(): Unit =
    val values = List(StringValue("SAME"), IntValue(2), BoolValue(true), TypeValue(DType.INT8), ShapeValue(null))
    assertEquals("[SAME, 2, true, int8, unknown]", Tour.show(ListValue(values.asJava)))

  @Test def scopesAreResources(): Unit = assertEquals((1, false), Tour.scopes)

  @Test def literalsChooseTheRightOverload(): Unit =
    val tensors = Seq(Tensor.scalar(1), Tensor.scalar(1L), Tensor.of(Array(1L), 1, 1), Tensor.of(Array(Array(1f))))
    val shape = Seq(1L, 1L)
    assertEquals(Seq(DType.INT32, DType.INT64, DType.INT64, DType.FLOAT32), tensors.map(_.dtype))
    assertEquals(shape, Tensor.of(Array("a"), shape*).shape.toSeq)
