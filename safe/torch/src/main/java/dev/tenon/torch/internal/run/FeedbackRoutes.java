package dev.tenon.torch.internal.run;

import dev.tenon.Backend.Signature;
import dev.tenon.TensorSpec;
import dev.tenon.support.Names;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;

/**
 * Which outputs of a session become which inputs of its next call. A name stands for one tensor, or for everything in a
 * tuple, list or dict. Immutable.
 */
record FeedbackRoutes(List<Route> routes) {
    record Route(String output, String input) {}

    /** @throws IllegalArgumentException if no function has one of the names, or two routes overlap */
    static FeedbackRoutes of(Map<String, String> inputsByOutput, List<Signature> signatures) {
        List<Route> routes = inputsByOutput.entrySet().stream()
                .map(entry -> new Route(entry.getKey(), entry.getValue()))
                .toList();
        List<TensorSpec> outputs = listSpecs(signatures, Signature::outputs);
        List<TensorSpec> inputs = listSpecs(signatures, Signature::inputs);
        for (Route route : routes) {
            requireKnown("output", route.output(), outputs);
            requireKnown("input", route.input(), inputs);
            for (Route other : routes) {
                if (!other.equals(route)
                        && (isWithin(other.output(), route.output()) || isWithin(other.input(), route.input()))) {
                    throw new IllegalArgumentException("the feedback of " + Names.quote(other.output())
                            + " overlaps that of " + Names.quote(route.output()));
                }
            }
        }
        FeedbackRoutes result = new FeedbackRoutes(routes);
        for (TensorSpec output : outputs) {
            String input = result.findInput(output.name());
            if (input != null) {
                requireKnown("input", input, inputs);
            }
        }
        return result;
    }

    /** Whether {@code name} is {@code prefix} or one of its items. */
    static boolean isWithin(String name, String prefix) {
        return name.startsWith(prefix) && (name.length() == prefix.length() || name.charAt(prefix.length()) == '.');
    }

    /** The routes that lead from one of these outputs. */
    List<Route> listRoutesFrom(List<TensorSpec> outputs) {
        return routes.stream().filter(route -> isKnown(route.output(), outputs)).toList();
    }

    /** Whether a function has one of the outputs or inputs. */
    boolean appliesTo(Signature signature) {
        return routes.stream()
                .anyMatch(route ->
                        isKnown(route.output(), signature.outputs()) || isKnown(route.input(), signature.inputs()));
    }

    /** The input that an output becomes, or null. */
    @Nullable
    String findInput(String output) {
        for (Route route : routes) {
            if (isWithin(output, route.output())) {
                return route.input() + output.substring(route.output().length());
            }
        }
        return null;
    }

    /** Whether an output is fed back, or holds something that is. */
    boolean touches(String output) {
        return routes.stream().anyMatch(route -> isWithin(output, route.output()) || isWithin(route.output(), output));
    }

    /** The route's name that covers an input, or null. */
    @Nullable
    String findInputPrefix(String input) {
        return routes.stream()
                .map(Route::input)
                .filter(prefix -> isWithin(input, prefix))
                .findFirst()
                .orElse(null);
    }

    /** The signature without the outputs that are fed back, and with their inputs optional. */
    Signature adapt(Signature signature) {
        List<TensorSpec> inputs = signature.inputs().stream()
                .map(spec -> findInputPrefix(spec.name()) == null
                        ? spec
                        : new TensorSpec(spec.name(), spec.dtype(), spec.shape(), spec.kind(), true))
                .toList();
        List<TensorSpec> outputs = signature.outputs().stream()
                .filter(spec -> findInput(spec.name()) == null)
                .toList();
        return new Signature(signature.name(), inputs, outputs, true);
    }

    private static List<TensorSpec> listSpecs(List<Signature> signatures, Function<Signature, List<TensorSpec>> side) {
        return signatures.stream().map(side).flatMap(List::stream).toList();
    }

    private static void requireKnown(String kind, String name, List<TensorSpec> specs) {
        if (!isKnown(name, specs)) {
            throw new IllegalArgumentException("feedback: "
                    + Names.unknown(
                            kind,
                            name,
                            specs.stream().map(TensorSpec::name).distinct().toList()));
        }
    }

    private static boolean isKnown(String name, List<TensorSpec> specs) {
        return specs.stream()
                .anyMatch(spec -> isWithin(spec.name(), name)
                        || (spec.kind() == TensorSpec.Kind.NESTED && isWithin(name, spec.name())));
    }
}
