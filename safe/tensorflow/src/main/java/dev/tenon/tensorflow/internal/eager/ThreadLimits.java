package dev.tenon.tensorflow.internal.eager;

import com.google.protobuf.ByteString;
import dev.tenon.raw.tensorflow.internal.EagerGlue;
import dev.tenon.tensorflow.internal.OpDefs;
import dev.tenon.tensorflow.internal.kernel.KernelRegistry;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;

/**
 * Carries a call's thread count to ops that run on TensorFlow's own threads. The limit belongs to a native thread, so an
 * op sets it there first. For that, a function's whole body runs on one thread.
 */
final class ThreadLimits {
    /** The attributes for calling the result of {@link #wrap}. */
    static final Map<String, AttrValue> CALL_ATTRIBUTES = Map.of(
            "executor_type",
            AttrValue.newBuilder()
                    .setS(ByteString.copyFromUtf8("SINGLE_THREADED_EXECUTOR"))
                    .build());

    private static final String THREAD_COUNT = "tenon_thread_count";
    private static final String LIMIT_NODE = "tenon_limit";
    private static final String CALL_NODE = "tenon_call";

    private ThreadLimits() {}

    /** Returns the name of the op that limits the thread that runs it to its one input. */
    static String registerLimitOp() {
        OpDef.Builder definition = OpDef.newBuilder();
        definition.addInputArgBuilder().setName("threads").setType(DataType.DT_INT32);
        return KernelRegistry.registerInternal("TenonLimitThreads", definition, (_, _) -> inputs -> {
            EagerGlue.limitCurrentThread((int) inputs.values().getFirst().getLong());
            return List.of();
        });
    }

    /** One thread can't run TF1 control flow, references or several devices. A template has no fixed signature. */
    static boolean canWrap(List<FunctionDef> library) {
        Set<String> names = library.stream()
                .map(function -> function.getSignature().getName())
                .collect(Collectors.toSet());
        return library.stream().allMatch(function -> function.getSignature().getAttrCount() == 0)
                && library.stream()
                        .flatMap(function -> function.getNodeDefList().stream())
                        .allMatch(node -> node.getDevice().isEmpty()
                                && (OpDefs.find(node.getOp()) instanceof OpDef op
                                        ? !OpRules.isGraphOnly(op)
                                        : names.contains(node.getOp())));
    }

    /** Keeps {@code If} and {@code While} from becoming TF1 control flow. */
    static FunctionDef disableLowering(FunctionDef function) {
        FunctionDef.Builder builder = function.toBuilder();
        builder.getNodeDefBuilderList().forEach(node -> node.removeAttr("_lower_using_switch_merge"));
        return builder.build();
    }

    static String getWrapperName(String function) {
        return function + "_with_thread_limit";
    }

    /** A function that takes the thread count as one more input, sets the limit and calls {@code callee}. */
    static FunctionDef wrap(OpDef callee) {
        FunctionDef.Builder wrapper = FunctionDef.newBuilder();
        OpDef.Builder signature = wrapper.getSignatureBuilder()
                .setName(getWrapperName(callee.getName()))
                .addAllInputArg(callee.getInputArgList())
                .addAllOutputArg(callee.getOutputArgList())
                .addControlOutput(CALL_NODE)
                .setIsStateful(true);
        signature.addInputArgBuilder().setName(THREAD_COUNT).setType(DataType.DT_INT32);
        wrapper.addNodeDefBuilder().setName(LIMIT_NODE).setOp(registerLimitOp()).addInput(THREAD_COUNT);
        NodeDef.Builder call = wrapper.addNodeDefBuilder().setName(CALL_NODE).setOp(callee.getName());
        callee.getInputArgList().forEach(input -> call.addInput(input.getName()));
        call.addInput("^" + LIMIT_NODE);
        callee.getOutputArgList()
                .forEach(output -> wrapper.putRet(output.getName(), CALL_NODE + ":" + output.getName() + ":0"));
        return wrapper.putControlRet(CALL_NODE, CALL_NODE).build();
    }
}
