package dev.tenon.tensorflow.internal.batch;

import static dev.tenon.batch.UnprovenException.require;

import dev.tenon.batch.AbstractValue;
import dev.tenon.batch.AbstractValue.Count;
import dev.tenon.batch.AbstractValue.RowCondition;
import dev.tenon.batch.AbstractValue.Sequence;
import dev.tenon.batch.AxisRules;
import dev.tenon.batch.CountRules;
import dev.tenon.batch.FlowRules;
import dev.tenon.batch.RuleTable;
import dev.tenon.batch.ShapeRules;
import dev.tenon.batch.TensorValue;
import dev.tenon.tensorflow.internal.TensorProtos;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.TensorProto;
import org.tensorflow.proto.TensorShapeProto;

/** The rules for constants, and for ops that work element by element or along given axes. */
final class ArithmeticRules {
    private static final String BROADCASTING = """
            Abs Acos Acosh AddN AsString Asin Asinh Atan Atan2 Atanh BitwiseAnd BitwiseOr BitwiseXor Bucketize Ceil
            CheckNumerics ClipByValue Complex ComplexAbs Conj Cos Cosh Digamma Div DivNoNan Elu EncodeBase64 DecodeBase64 Erf Erfc Exp Expm1
            FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars Floor Imag Inv Invert IsFinite IsInf IsNan LeakyRelu LeftShift
            Lgamma Log Log1p Mod MulNoNan Neg OnesLike Pow Real RealDiv Reciprocal RegexFullMatch Relu Relu6 RightShift Rint
            Round Rsqrt SelectV2 Selu Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Square SquaredDifference
            StaticRegexFullMatch StaticRegexReplace StringJoin StringLength StringLower StringStrip StringToHashBucket
            StringToHashBucketFast StringToHashBucketStrong StringToNumber StringUpper Tan Tanh TruncateDiv Xdivy Xlog1py
            Xlogy ZerosLike
            """;

    private ArithmeticRules() {}

    static void addTo(RuleTable<NodeOperands> rules) {
        rules.add("Const", in -> describeConstant(in.getAttribute("value").getTensor()));
        // A resource stands for its value, which no call changes while this one runs.
        rules.add(
                "VarHandleOp VariableV2 Variable",
                in -> describeShape(in.getAttribute("shape").getShape()));
        rules.add("HashTableV2 HashTable MutableHashTableV2", _ -> TensorValue.SCALAR);
        rules.add("LookupTableFindV2 LookupTableFind", in -> ShapeRules.broadcast(in.getAll()));
        rules.add("LookupTableSizeV2", NodeOperands::first);
        rules.addWithOutputs(
                "Identity IdentityN StopGradient PreventGradient Snapshot PlaceholderWithDefault ReadVariableOp EnsureShape",
                NodeOperands::getAll);
        rules.add(BROADCASTING, in -> ShapeRules.broadcast(in.getAll()));
        rules.add(
                "Cast",
                in -> isIndexType(in.getAttribute("SrcT").getType())
                                && isIndexType(in.getAttribute("DstT").getType())
                        ? in.get(0)
                        : in.first());
        // Unlike SelectV2, it pairs a vector of conditions with the first axis.
        rules.add("Select", in -> {
            TensorValue condition = in.first();
            while (condition.rank() > 0 && condition.rank() < in.getTensor(1).rank()) {
                condition = AxisRules.insertAxis(condition, -1, 1);
            }
            return ShapeRules.broadcast(List.of(condition, in.get(1), in.get(2)));
        });
        addBinary(rules, "Add AddV2", CountRules::add);
        addBinary(rules, "Sub", CountRules::subtract);
        addBinary(rules, "Mul", CountRules::multiply);
        addBinary(rules, "FloorDiv", CountRules::floorDivide);
        addBinary(rules, "FloorMod", CountRules::floorModulo);
        addBinary(rules, "Maximum LogicalOr", CountRules::max);
        addBinary(rules, "Minimum LogicalAnd", CountRules::min);
        rules.add("LogicalNot", in -> FlowRules.negate(in.get(0)));
        CountRules.forEachComparison(
                List.of("Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual"),
                (name, rule) -> addBinary(rules, name, rule));

        rules.add("Sum Mean Max Min EuclideanNorm ArgMax ArgMin ReduceJoin", ArithmeticRules::reduce);
        rules.add(
                "Prod",
                in -> isTrackedVectorReduction(in)
                        ? CountRules.multiplyAll(in.get(0).asList())
                        : reduce(in));
        rules.add("All", in -> reduceCondition(in, true));
        rules.add("Any", in -> reduceCondition(in, false));
        rules.add("Softmax LogSoftmax", in -> AxisRules.mixAlong(in.first(), -1));
        rules.add(
                "Cumsum Cumprod ReverseV2",
                in -> AxisRules.mixAlong(in.first(), in.get(1).asLongs()));
        rules.add("MatrixBandPart", in -> AxisRules.mixAlong(in.first(), -2, -1));
        rules.addWithOutputs("TopKV2", in -> Collections.nCopies(2, AxisRules.resize(in.first(), -1, in.get(1))));
    }

    /** Keeps the elements of small integer tensors, of which shapes are computed. */
    private static void addBinary(RuleTable<NodeOperands> rules, String names, BinaryOperator<AbstractValue> rule) {
        rules.add(names, in -> {
            AbstractValue left = in.get(0);
            AbstractValue right = in.get(1);
            if (!isTracked(left) || !isTracked(right) || !(left instanceof Sequence || right instanceof Sequence)) {
                return rule.apply(left, right);
            }
            List<AbstractValue> a = left.asList();
            List<AbstractValue> b = right.asList();
            return new Sequence(IntStream.range(0, a.size() == 1 ? b.size() : a.size())
                    .mapToObj(i -> rule.apply(a.get(i % a.size()), b.get(i % b.size())))
                    .toList());
        });
    }

    /** Whether this is a shared scalar or a count, or a vector of those. */
    static boolean isTracked(AbstractValue value) {
        return value.asList().stream()
                .allMatch(item ->
                        item instanceof Count || item instanceof RowCondition || item.equals(TensorValue.SCALAR));
    }

    private static boolean isTrackedVectorReduction(NodeOperands in) {
        return in.get(0) instanceof Sequence
                && isTracked(in.get(0))
                && in.get(1).asList().size() == 1
                && !in.isTrue("keep_dims");
    }

    private static AbstractValue reduce(NodeOperands in) {
        return AxisRules.reduce(in.first(), in.get(1).asLongs(), in.isTrue("keep_dims"));
    }

    private static AbstractValue reduceCondition(NodeOperands in, boolean isAll) {
        if (isTracked(in.get(0)) && in.get(1).asList().isEmpty()) {
            return in.get(0);
        }
        boolean isTotal = in.get(1).asLongs().length == in.first().rank() && !in.isTrue("keep_dims");
        return isTotal ? FlowRules.reduceCondition(in.first(), isAll) : reduce(in);
    }

    private static boolean isIndexType(DataType type) {
        return type == DataType.DT_INT32 || type == DataType.DT_INT64;
    }

    private static AbstractValue describeConstant(TensorProto constant) {
        TensorValue shape = describeShape(constant.getTensorShape());
        boolean isSmall = Arrays.stream(shape.shape()).asDoubleStream().reduce(1, (a, b) -> a * b)
                <= AbstractValue.MAX_TRACKED_LENGTH;
        return isSmall && (isIndexType(constant.getDtype()) || constant.getDtype() == DataType.DT_BOOL)
                ? AbstractValue.of(TensorProtos.toTensor(constant), false)
                : shape;
    }

    private static TensorValue describeShape(TensorShapeProto shape) {
        require(!shape.getUnknownRank());
        return TensorValue.shared(shape.getDimList().stream()
                .mapToLong(TensorShapeProto.Dim::getSize)
                .toArray());
    }
}
