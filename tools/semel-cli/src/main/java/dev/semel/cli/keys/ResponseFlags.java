package dev.semel.cli.keys;

import dev.semel.cli.shell.CommandFailedException;
import dev.semel.cli.shell.UsageException;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admin.ManualResponse;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that describe the response for a request that happened. */
final class ResponseFlags {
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
            throw new UsageException("--status, --body and --header go with --happened, not with --not-happened");
        }
    }

    StoredResponse read(InputStream standardInput) {
        if (status == null) {
            throw new UsageException("--happened needs --status N, the status that retries should get");
        }
        try {
            return ManualResponse.parse(
                    status, headers, () -> body == null ? new byte[0] : readBody(body, standardInput));
        } catch (ManualResponse.InvalidPartException e) {
            throw new UsageException("--" + e.part() + ": " + e.getMessage());
        }
    }

    private static byte[] readBody(String file, InputStream standardInput) {
        int limit = HttpRules.defaults().maxResponseBytes();
        try (InputStream in = file.equals("-") ? standardInput : new FileInputStream(file)) {
            byte[] bytes = in.readNBytes(limit + 1);
            if (bytes.length > limit) {
                throw new UsageException("--body: A stored body has at most " + (limit >> 20) + " MiB");
            }
            return bytes;
        } catch (IOException e) {
            throw new CommandFailedException("Could not read the body: " + e.getMessage());
        }
    }
}
