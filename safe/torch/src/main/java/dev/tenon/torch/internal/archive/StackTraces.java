package dev.tenon.torch.internal.archive;

import dev.tenon.support.Text;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the Python stack trace that an export keeps for each node. */
final class StackTraces {
    private static final int MAX_LINE = 500;
    private static final Pattern FRAME = Pattern.compile(" *File \"([^\"]*)\", line (\\d+).*");
    private static final Pattern TORCH_ITSELF = Pattern.compile("(^|[/\\\\])torch[/\\\\]|^<");

    private StackTraces() {}

    /** Such as {@code model.py:12: return x + y}; empty if every frame is PyTorch's. */
    static String innermostOwnLine(String trace) {
        List<String> lines =
                trace.lines().filter(line -> line.length() <= MAX_LINE).toList();
        for (int i = lines.size() - 1; i >= 0; i--) {
            Matcher frame = FRAME.matcher(lines.get(i));
            if (frame.matches() && !TORCH_ITSELF.matcher(frame.group(1)).find()) {
                boolean hasCode =
                        i + 1 < lines.size() && !FRAME.matcher(lines.get(i + 1)).matches();
                String code = hasCode ? ": " + lines.get(i + 1).strip() : "";
                return Text.printable(frame.group(1) + ":" + frame.group(2) + code);
            }
        }
        return "";
    }
}
