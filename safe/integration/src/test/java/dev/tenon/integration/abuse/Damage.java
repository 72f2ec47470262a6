package dev.tenon.integration.abuse;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.integration.Zips;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.Soak;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A model with one of its files cut short, or one byte changed. Whatever still loads is run. */
final class Damage {
    private Damage() {}

    /** With {@code resealed}, the damage is inside a PyTorch archive whose checksums are then made right. */
    static List<Trial> of(CorpusCase source, boolean resealed) throws IOException {
        boolean packed = resealed || Files.isDirectory(source.model());
        Map<String, byte[]> files = resealed
                ? Zips.unpack(Files.readAllBytes(source.model()))
                : Zips.filesOf(source.model(), packed ? "" : "model");
        // No runtime reads these.
        files.keySet().removeIf(name -> name.endsWith("fingerprint.pb"));
        List<String> names = files.keySet().stream()
                .filter(name -> files.get(name).length > 0)
                .toList();
        Random random = new Random(source.toString().hashCode());
        List<Trial> trials = new ArrayList<>();
        for (int round = 0; round < Soak.rounds(4, 200); round++) {
            // The graph gets most of the damage, as it has the most ways to go wrong.
            String name = round % 2 == 0 && files.containsKey("saved_model.pb")
                    ? "saved_model.pb"
                    : names.get(random.nextInt(names.size()));
            int position = random.nextInt(files.get(name).length);
            int mask = round % 4 == 3 ? 0 : random.nextBoolean() ? 1 << random.nextInt(8) : 1 + random.nextInt(255);
            String what = mask == 0 ? " cut at " + position : " byte " + position + " xor " + mask;
            trials.add(new Trial(source + ": " + name + what, () -> {
                Map<String, byte[]> damaged = new LinkedHashMap<>(files);
                damaged.put(name, damage(files.get(name), position, mask));
                loadAndRun(source, packed ? Zips.pack(damaged) : damaged.get(name));
            }));
        }
        return trials;
    }

    private static byte[] damage(byte[] whole, int position, int mask) {
        byte[] bytes = Arrays.copyOf(whole, mask == 0 ? position : whole.length);
        if (mask != 0) {
            bytes[position] ^= (byte) mask;
        }
        return bytes;
    }

    private static void loadAndRun(CorpusCase source, byte[] bytes) {
        CorpusCase.Call call = source.firstCall();
        try (Model model = Model.load(bytes, call.loadOptions(LoadOptions.defaults()))) {
            model.summary();
            call.function(model).run(call.inputs(), call.runOptions().withTimeout(Abuse.TIMEOUT));
        }
    }
}
