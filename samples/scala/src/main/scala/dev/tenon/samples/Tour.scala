package dev.tenon.samples

import dev.tenon.tensorflow.{AttrValue, ContextOptions, EagerContext}
import dev.tenon.tensorflow.AttrValue.*
import dev.tenon.torch.NamesMode
import dev.tenon.{ErrorCode, Model, Outputs, RunOptions, TenonException, Tensor}

import java.nio.file.Path
import scala.concurrent.Future
import scala.concurrent.duration.*
import scala.jdk.CollectionConverters.*
import scala.jdk.DurationConverters.*
import scala.jdk.FutureConverters.*
import scala.util.{Failure, Success, Try, Using}

/** The examples of docs/scala.md. */
object Tour:
  def loadAndRun(path: Path): Array[Float] =
    Using.resource(Model.load(path)): model =>
      val inputs = Map("x" -> Tensor.of(Array(1f, 2f, 3f, 4f), 1, 4))
      model.run(inputs.asJava).get("output").toFloatArray

  def score(model: Model, x: Tensor): Future[Outputs] =
    val options = RunOptions.defaults.withTimeout(30.seconds.toJava)
    model.runAsync(Map("x" -> x).asJava, options).asScala

  def tryToLoad(path: Path): String =
    Try(Model.load(path)) match
      case Success(model)                                              => Using.resource(model)(_.format.toString)
      case Failure(e: TenonException) if e.code == ErrorCode.NOT_FOUND => "no such model"
      case Failure(e)                                                  => e.getMessage

  def show(attribute: AttrValue): String = attribute match
    case text: StringValue      => text.asText
    case int: IntValue          => int.value.toString
    case float: FloatValue      => float.value.toString
    case bool: BoolValue        => bool.value.toString
    case dtype: TypeValue       => dtype.name
    case shape: ShapeValue      => Option(shape.dims).fold("unknown")(_.asScala.mkString("x"))
    case tensor: TensorValue    => tensor.asTensor.toString
    case call: FunctionValue    => call.name
    case open: PlaceholderValue => "$" + open.name
    case list: ListValue        => list.items.asScala.map(show).mkString("[", ", ", "]")

  def scopes: (Int, Boolean) =
    val result = Using.Manager: use =>
      val options = use(ContextOptions.create.async(true))
      val context = use(EagerContext.open(options))
      use(NamesMode.disabled)
      (context.devices.size, NamesMode.isEnabled)
    result.get
