package dev.semel.cli.keys;

import dev.semel.cli.shell.Failure;
import dev.semel.cli.shell.Misuse;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The response that a request which happened should have had. */
final class ResponseFlags {
    private static final Set<Long> BODILESS = Set.of(204L, 205L, 304L);

    @Option(names = "--status", paramLabel = "N", description = "The response's status.")
    @Nullable
    Long status;

    @Option(
            names = "--body",
            paramLabel = "FILE",
            description = "The file that holds its body, or - for standard input. Default: no body")
    @Nullable
    String body;

    @Option(names = "--header", paramLabel = "H", description = "One of its headers, as 'Name: value'. Repeatable.")
    List<String> headers = new ArrayList<>();

    void requireNone() {
        if (status != null || body != null || !headers.isEmpty()) {
            throw new Misuse("--status, --body and --header go with --happened, not with --not-happened");
        }
    }

    StoredResponse read(InputStream standardInput) {
        if (status == null) {
            throw new Misuse("--happened needs --status N, the status that retries should get");
        }
        int code = status.intValue();
        if (code != status || !StoredResponse.isFinalStatus(code)) {
            throw new Misuse("--status: A response's status is 200 to 999, not " + status);
        }
        List<Map.Entry<String, String>> fields =
                headers.stream().map(ResponseFlags::field).toList();
        byte[] bytes = body == null ? new byte[0] : read(body, standardInput);
        if (bytes.length > 0 && BODILESS.contains(status)) {
            throw new Misuse("--status " + status + " allows no --body");
        }
        return Misuse.blaming("--header", () -> StoredResponse.of(code, fields, bytes));
    }

    private static Map.Entry<String, String> field(String header) {
        String[] parts = header.split(":", 2);
        if (parts.length < 2) {
            throw new Misuse("--header: Write it as 'Name: value'");
        }
        return Map.entry(parts[0].strip(), parts[1].strip());
    }

    private static byte[] read(String file, InputStream standardInput) {
        int limit = HttpRules.defaults().maxResponseBytes();
        try (InputStream in = file.equals("-") ? standardInput : new FileInputStream(file)) {
            byte[] bytes = in.readNBytes(limit + 1);
            if (bytes.length > limit) {
                throw new Misuse("--body: A stored body has at most " + (limit >> 20) + " MiB");
            }
            return bytes;
        } catch (IOException e) {
            throw new Failure("Could not read the body: " + e.getMessage());
        }
    }
}
