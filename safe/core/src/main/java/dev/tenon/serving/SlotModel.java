package dev.tenon.serving;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.RunOptions;
import dev.tenon.Tensor;
import dev.tenon.support.Lifetime;
import dev.tenon.support.Names;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jetbrains.annotations.Nullable;

/**
 * One of the models that a slot holds successively. A caller that has picked it holds it open, which closes the gap between
 * reading the slot and entering the model. Thread-safe.
 */
final class SlotModel {
    final Path path;
    final LoadOptions options;
    /** By the names of the slot's first model, which are the ones that callers know. */
    final Map<String, ModelFunction> functions = new LinkedHashMap<>();
    /** For each function, a call that succeeded on this model or an earlier one. */
    final Map<String, Call> served = new ConcurrentHashMap<>();

    private final Lifetime lifetime;
    private final @Nullable String defaultName;

    record Call(Map<String, Tensor> inputs, RunOptions options) {}

    /** Loads the slot's first model or, after {@code previous}, a candidate. */
    SlotModel(Path path, LoadOptions options, @Nullable SlotModel previous) {
        Model model = Model.load(path, options);
        this.path = path;
        this.options = options;
        this.lifetime = Lifetime.open(Lifetime.Kind.OTHER, "The slot of " + model, 0, model::close);
        model.functions().forEach(function -> functions.put(function.name(), function));
        ModelFunction own = defaultOf(model);
        if (previous == null) {
            defaultName = own == null ? null : own.name();
            return;
        }
        defaultName = previous.defaultName;
        if (defaultName != null && own != null) {
            // Each format has its own name for the default function.
            functions.putIfAbsent(defaultName, own);
        }
        functions.keySet().retainAll(previous.functions.keySet());
        served.putAll(previous.served);
    }

    private static @Nullable ModelFunction defaultOf(Model model) {
        try {
            return model.defaultFunction();
        } catch (IllegalArgumentException e) {
            return null;
        }
    }

    String defaultName() {
        if (defaultName == null) {
            throw new IllegalArgumentException(
                    "The slot's model has no default function; choose one of " + Names.list(functions.keySet()));
        }
        return defaultName;
    }

    ModelFunction function(String name) {
        ModelFunction function = functions.get(name);
        if (function == null) {
            throw new IllegalArgumentException(Names.unknown("function", name, functions.keySet()));
        }
        return function;
    }

    /** Keeps the first call with any data in it, to try on candidates. */
    void remember(String function, Map<String, Tensor> inputs, RunOptions runOptions) {
        if (!served.containsKey(function) && inputs.values().stream().allMatch(input -> input.size() > 0)) {
            served.putIfAbsent(function, new Call(new LinkedHashMap<>(inputs), runOptions));
        }
    }

    boolean tryAcquire() {
        return lifetime.tryAcquire();
    }

    void release() {
        lifetime.release();
    }

    void close() {
        lifetime.close();
    }
}
