package dev.tenon.samples;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.torch.Aten;
import dev.tenon.torch.NamedTensor;
import dev.tenon.torch.NamesMode;
import java.util.List;

/** Named tensors, operators by name, and the names mode: raw and safe, side by side. */
final class NamedTensors {
    private NamedTensors() {}

    static NamedTensor sharesOfEachDay() {
        NamedTensor sales = NamedTensor.of(Tensor.of(new float[] {1, 3, 6, 2}, 2, 2), "day", "shop");
        NamedTensor perDay = sales.sum("shop"); // (day)
        NamedTensor shares = sales.div(perDay.alignAs(sales)); // (day, shop)
        return shares;
    }

    /** Adds by position, whatever the names. */
    static NamedTensor addWithSafeScope(NamedTensor rows, NamedTensor columns) {
        try (NamesMode names = NamesMode.disabled()) {
            return rows.add(columns);
        }
    }

    /** The same with libtorch's own switch, which is right only on a platform thread. */
    static NamedTensor addWithRawSwitch(NamedTensor rows, NamedTensor columns) {
        boolean before = dev.tenon.raw.torch.NamesMode.is_enabled();
        dev.tenon.raw.torch.NamesMode.set_enabled(false);
        try {
            return rows.add(columns);
        } finally {
            dev.tenon.raw.torch.NamesMode.set_enabled(before);
        }
    }

    static NamedTensor readme(Tensor pixels) {
        try (NamesMode names = NamesMode.enabled()) {
            NamedTensor images = NamedTensor.of(pixels, "batch", "height", "width");
            return images.mean("height", "width");
        }
    }

    static List<Object> operatorsByName(NamedTensor scores) {
        NamedTensor total = Aten.call("sum", scores, "label", Aten.keyword("dtype", DType.FLOAT64));
        List<NamedTensor> best = Aten.tensors("max", scores, "label"); // values, indices
        List<Object> count = Aten.results("numel", scores); // one Long
        return List.of(total, best.get(1), count.get(0));
    }
}
