package dev.tenon.executor.plan;

import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.executor.graph.Window;
import dev.tenon.executor.kernel.Cpu;
import dev.tenon.executor.step.WeightMagnitudes;
import org.jetbrains.annotations.Nullable;

/**
 * Gives 3 x 3 convolutions Winograd's algorithm where a cost model expects a gain. The choice ignores the batch size, so
 * that an image has the same result in any batch.
 */
record ChooseWinograd(WeightStore weights, Variation variation) implements NodeRewrite {
    private static final int MIN_CHANNELS = 16;
    /** With the limit on the inputs, this keeps every transformed value far from overflow. */
    private static final double MAX_WEIGHT = 1e12;

    private static final double CYCLES_TO_LOAD_WEIGHT = 0.8;
    private static final double CYCLES_TO_TRANSFORM_VALUE = 0.7;

    @Override
    public String name() {
        return "Winograd convolutions";
    }

    @Override
    public @Nullable Operator findReplacement(Node node) {
        if (!(node.operator() instanceof Operator.Convolution convolution)
                || convolution.groupCount() != 1
                || !isEligible(convolution.height(), node.input(0).size(1))
                || !isEligible(convolution.width(), node.input(0).size(2))) {
            return null;
        }
        View weight = node.input(1);
        double small = estimateCycles(convolution, weight, 2);
        double large = estimateCycles(convolution, weight, 4);
        if (Math.min(weight.size(0), weight.size(3)) < MIN_CHANNELS
                || Math.min(small, large) > 0.85 * estimateCycles(convolution, weight, 1)
                || WeightMagnitudes.findLargest(weight.buffer(), weights) > MAX_WEIGHT) {
            return null;
        }
        return new Operator.Winograd(convolution, small < large && variation != Variation.LARGE_TILES ? 2 : 4);
    }

    /** The last condition says that the windows reach the end of the input. */
    private static boolean isEligible(Window window, int inputSize) {
        return window.kernelSize() == 3
                && window.stride() == 1
                && window.dilation() == 1
                && window.outputSize() + 2 >= window.paddingBefore() + inputSize;
    }

    /** A tile size of 1 stands for the direct algorithm. */
    private static double estimateCycles(Operator.Convolution convolution, View weight, int tileSize) {
        double tileCount = (double) Math.ceilDiv(convolution.height().outputSize(), tileSize)
                * Math.ceilDiv(convolution.width().outputSize(), tileSize);
        double products =
                Math.max(tileCount / (2 * Cpu.LANE_COUNT), CYCLES_TO_LOAD_WEIGHT) * weight.size(0) * weight.size(3);
        double transforms =
                tileSize == 1 ? 0 : tileCount * (weight.size(0) + weight.size(3)) * CYCLES_TO_TRANSFORM_VALUE;
        return (tileSize + 2) * (tileSize + 2) * (products + transforms);
    }
}
