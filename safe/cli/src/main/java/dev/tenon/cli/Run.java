package dev.tenon.cli;

import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.io.Npy;
import dev.tenon.io.Npz;
import dev.tenon.io.SafeTensors;
import dev.tenon.io.TensorJson;
import dev.tenon.support.Names;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jetbrains.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Runs a model once, and prints the results as JSON or saves them.")
final class Run implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    CallOptions call = new CallOptions();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Save the results as .npz, .safetensors, .json or, if there is one, .npy.")
    @Nullable
    Path output;

    @Mixin
    ModelOptions source = new ModelOptions();

    Run(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        // Chosen first, so that a wrong file name doesn't cost the run.
        Consumer<Outputs> deliver = output == null ? this::print : saver(output);
        try (Model model = source.load()) {
            deliver.accept(call.prepare(model, terminal).run());
        }
        return Main.OK;
    }

    private void print(Outputs outputs) {
        terminal.line(TensorJson.write(outputs.asMap()));
    }

    private static Consumer<Outputs> saver(Path file) {
        return switch (file.toString().toLowerCase(Locale.ROOT).replaceFirst("(?s).*\\.", ".")) {
            case ".npz" -> outputs -> Npz.write(file, outputs.asMap());
            case ".safetensors" -> outputs -> SafeTensors.write(file, outputs.asMap());
            case ".json" -> outputs -> TensorJson.write(file, outputs.asMap());
            case ".npy" ->
                outputs -> {
                    if (outputs.names().size() != 1) {
                        throw new IllegalArgumentException("an .npy file holds one tensor, but the outputs are "
                                + Names.list(outputs.names()) + "; save them as .npz");
                    }
                    Npy.write(file, outputs.single());
                };
            default ->
                throw new IllegalArgumentException(
                        "--output must end in .npz, .safetensors, .json or .npy, but is " + file);
        };
    }
}
