package dev.tenon.torch.internal.vision;

import dev.tenon.raw.torch.JavaOperators;
import dev.tenon.raw.torch.KernelCall;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.ir.Effects;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Provides {@code nms}, {@code roi_align}, {@code roi_pool} and {@code deform_conv2d}. Thread-safe.
 *
 * <p>Their schemas have an overload name of their own, so that torchvision's library can still register its operators.
 */
public final class VisionOperators {
    private static final String REGIONS =
            "Tensor input, Tensor rois, float spatial_scale, int pooled_height, int pooled_width";

    private static final Map<String, String> SIGNATURES = Map.of(
            "nms",
            "(Tensor dets, Tensor scores, float iou_threshold) -> Tensor",
            "roi_align",
            "(" + REGIONS + ", int sampling_ratio, bool aligned) -> Tensor",
            "roi_pool",
            "(" + REGIONS + ") -> (Tensor, Tensor)",
            "deform_conv2d",
            "(Tensor input, Tensor weight, Tensor offset, Tensor mask, Tensor bias, int stride_h, int stride_w, int pad_h,"
                    + " int pad_w, int dilation_h, int dilation_w, int groups, int offset_groups, bool use_mask) -> Tensor");

    private static final String[] NODE_KINDS =
            SIGNATURES.keySet().stream().map(name -> "torchvision::" + name).toArray(String[]::new);

    private VisionOperators() {}

    /** Defines the schemas, unless that is done, so that models which call the operators can be read. */
    public static synchronized void defineSchemas() {
        if (Operator.find("torchvision::nms." + Effects.TENON_OVERLOAD) == null) {
            SIGNATURES.forEach((name, signature) ->
                    JavaOperators.define("torchvision", name + "." + Effects.TENON_OVERLOAD + signature));
        }
    }

    /** Replaces each call of the operators, which have no kernels, by its implementation. */
    public static void lower(Graph graph) {
        for (Node node : graph.nodes(NODE_KINDS)) {
            VisionLowering lowering = new VisionLowering(node);
            switch (node.kind()) {
                case "torchvision::nms" ->
                    lowering.lowerNms(
                            getKernel("nms", NonMaximumSuppression.PARAMETERS, 1, NonMaximumSuppression::run));
                case "torchvision::roi_align" ->
                    lowering.lowerRoiAlign(
                            getKernel("roi_align", RoiAlign.PARAMETERS, PixelBags.RESULT_COUNT, RoiAlign::run));
                case "torchvision::roi_pool" ->
                    lowering.lowerRoiPool(
                            getKernel("roi_pool", Regions.PARAMETERS, PixelBags.RESULT_COUNT, RoiPool::run));
                default ->
                    lowering.lowerDeformableConvolution(getKernel(
                            "deform_conv2d",
                            DeformableConvolution.PARAMETERS,
                            PixelBags.RESULT_COUNT,
                            DeformableConvolution::run));
            }
        }
    }

    private static synchronized Operator getKernel(
            String name, List<String> parameters, int resultCount, Consumer<KernelCall> kernel) {
        if (Operator.find("tenon::" + name) == null) {
            JavaOperators.register("tenon", name, parameters, resultCount, kernel);
        }
        return Operator.named("tenon::" + name);
    }
}
