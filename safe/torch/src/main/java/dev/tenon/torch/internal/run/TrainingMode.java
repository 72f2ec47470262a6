package dev.tenon.torch.internal.run;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jetbrains.annotations.Nullable;

/**
 * Recognizes the {@code torch.nn} layers that were in training mode when a model was exported or traced, which records
 * the mode as literal arguments. A call in any other module is deliberate, as in Monte Carlo dropout, and is left alone.
 */
public final class TrainingMode {
    private static final System.Logger LOG = System.getLogger("dev.tenon.torch");

    private static final Pattern LAYER = Pattern.compile(
            "torch\\.nn\\.(modules\\.(dropout|batchnorm|instancenorm|rnn|activation)|utils\\.parametrize)\\..*");
    private static final Pattern DROPPING_MODULE =
            Pattern.compile("torch\\.nn\\.modules\\.dropout\\..*|.*(DropPath|StochasticDepth).*");
    private static final Pattern RANDOM = Pattern.compile("aten::(rand|bernoulli|normal|uniform).*");

    private static final List<String> FLAGS = List.of("train", "training", "use_input_stats");
    private static final List<String> RATES = List.of("p", "dropout");

    /** Attention has a rate and no flag. */
    private static final String ATTENTION_RATE = "dropout_p";

    /**
     * An operator call.
     *
     * @param operator such as {@code aten::dropout}, with or without its overload
     * @param module the qualified class name of the innermost module
     * @param location the line of source, or empty
     * @param arguments by name: a literal, null for None or an unknown name, or any other object for a computed value
     */
    public record Call(String operator, String module, String location, Function<String, @Nullable Object> arguments) {
        /** The arguments that eval mode changes, with their new values; empty if it would not change the result. */
        public Map<String, Object> getEvalArguments() {
            Map<String, Object> changed = new HashMap<>();
            if (!LAYER.matcher(module).matches()) {
                return changed;
            }
            if (isPositive(ATTENTION_RATE)) {
                changed.put(ATTENTION_RATE, 0.0);
            }
            if (RATES.stream().anyMatch(this::isPositive)
                    || arguments.apply("running_mean") != null
                    || operator.contains("rrelu")) {
                FLAGS.stream()
                        .filter(flag -> Boolean.TRUE.equals(arguments.apply(flag)))
                        .forEach(flag -> changed.put(flag, false));
            }
            return changed;
        }

        /** Whether this increments a batch norm's {@code num_batches_tracked}. */
        public boolean isBatchCounterUpdate() {
            return module.startsWith("torch.nn.modules.batchnorm.") && operator.startsWith("aten::add_");
        }

        /** Whether this draws random numbers that no argument turns off. */
        public boolean isRandom() {
            return RANDOM.matcher(operator).matches();
        }

        /** Whether this draws the mask of a layer that does nothing in eval mode. */
        public boolean isRandomMask() {
            return isRandom() && DROPPING_MODULE.matcher(module).matches();
        }

        private boolean isPositive(String rate) {
            return arguments.apply(rate) instanceof Number number && number.doubleValue() > 0;
        }
    }

    private TrainingMode() {}

    /**
     * Returns whether any call needs {@linkplain Call#getEvalArguments other arguments}, and logs a warning if so.
     *
     * @param saver the Python function that recorded the calls
     * @throws TenonException if the model was in training mode and a call is random, so eval mode can't be recovered
     */
    public static boolean requiresSwitch(List<Call> calls, String saver) {
        if (calls.stream()
                .noneMatch(
                        call -> call.isRandomMask() || !call.getEvalArguments().isEmpty())) {
            return false;
        }
        String remedy = "call model.eval() before " + saver;
        Optional<Call> random = calls.stream().filter(Call::isRandom).findFirst();
        if (random.isPresent()) {
            String location = random.get().location();
            throw new TenonException(
                    ErrorCode.UNSUPPORTED_OPERATION,
                    "the model was saved in training mode, and draws random numbers with "
                            + random.get().operator() + (location.isEmpty() ? "" : " (" + location + ")") + "; "
                            + remedy);
        }
        LOG.log(
                System.Logger.Level.WARNING,
                "A model was saved in training mode. Its torch.nn layers run in eval mode, but its own code runs as it"
                        + " was recorded, including any use of self.training; " + remedy);
        return true;
    }
}
