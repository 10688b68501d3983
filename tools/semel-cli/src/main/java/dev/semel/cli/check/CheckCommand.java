package dev.semel.cli.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.check.Finding;
import dev.semel.check.IdempotencyCheck;
import dev.semel.check.Report;
import dev.semel.check.Verdict;
import dev.semel.cli.shell.CommandFailedException;
import dev.semel.cli.shell.OutputClosedException;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.shell.UsageException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code semel check}. */
@Command(
        name = "check",
        description = {
            "Test whether any HTTP endpoint is safe to retry.",
            "Give a request that succeeds, with curl's flags. It is really sent, many times."
        },
        footer = {
            "%nExample:",
            "  semel check http://127.0.0.1:3000/payments -H 'Content-Type: application/json' \\",
            "      -d '{\"amount\":100}' --effects http://127.0.0.1:3000/payments"
        })
public final class CheckCommand implements Runnable {
    private final Terminal terminal;

    @Mixin
    CurlFlags curl = new CurlFlags();

    @Mixin
    TrustFlags trust = new TrustFlags();

    @Option(
            names = "--effects",
            paramLabel = "URL",
            description =
                    "Gives a count, or a JSON array, that grows with each effect. Without it, only the answers are judged.")
    @Nullable
    String effects;

    @Option(
            names = "--effects-header",
            paramLabel = "H",
            description = "A header for that URL. On the same origin it also gets the request's. Repeatable.")
    List<String> effectsHeaders = new ArrayList<>();

    @Option(
            names = "--effects-lag",
            paramLabel = "TIME",
            description = "How long an effect may take to show there. Default: 2s")
    @Nullable
    Duration effectsLag;

    @Option(
            names = "--other-user",
            paramLabel = "H",
            description = "A header with a second user's credentials, to try with the first user's key. Repeatable.")
    List<String> otherUser = new ArrayList<>();

    @Option(
            names = "--changed-data",
            paramLabel = "BODY|@FILE",
            description = "Another valid body, to try with a used key. Default: the body with one value changed")
    @Nullable
    String changedData;

    @Option(
            names = "--key-header",
            paramLabel = "NAME",
            description = "The header that carries the key. Default: the one given with -H, or Idempotency-Key")
    @Nullable
    String keyHeader;

    @Option(names = "--rounds", paramLabel = "N", description = "How many races to run. Default: 5")
    @Nullable
    Long rounds;

    @Option(names = "--racers", paramLabel = "N", description = "How many duplicates are in a race. Default: 8")
    @Nullable
    Long racers;

    @Option(names = "--timeout", paramLabel = "TIME", description = "How long one request may take. Default: 30s")
    @Nullable
    Duration timeout;

    @Option(names = "--strict", description = "Exit with 1 for a warning or an inconclusive check too.")
    boolean strict;

    @Option(names = "--json", description = "Print one JSON object in place of the table.")
    boolean json;

    @Option(
            names = "--junit",
            paramLabel = "FILE",
            description = "Also write JUnit XML to this file; or with -, print it in place of the table.")
    @Nullable
    String junit;

    public CheckCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        if (json && "-".equals(junit)) {
            throw new UsageException("--json and --junit - both need standard output. Give --junit a file");
        }
        IdempotencyCheck check = check();
        // Emptied first, so that an unwritable file stops the run early, and a failed run leaves no old report.
        writeJUnit("");
        Report report = check.run(terminal::printMessage);
        writeJUnit(report.toJUnitXml(strict) + "\n");
        print(report);
        if (report.verdict() == Verdict.FAILED) {
            throw new CommandFailedException("Not safe to retry. Failed: " + names(report, Set.of(Verdict.FAILED)));
        }
        if (!report.isConclusive()) {
            throw new CommandFailedException(
                    "Nothing was shown about retries. Give a request that succeeds, and --effects if its"
                            + " answers all look alike. Inconclusive: " + names(report, Set.of(Verdict.INCONCLUSIVE)));
        }
        String unproven = names(report, Set.of(Verdict.WARNING, Verdict.INCONCLUSIVE));
        if (strict && report.verdict() != Verdict.PASSED) {
            throw new CommandFailedException("Warned or inconclusive, which --strict does not allow: " + unproven);
        }
        if (!unproven.isEmpty()) {
            terminal.printMessage("Warned or inconclusive: " + unproven);
        }
    }

    private IdempotencyCheck check() {
        CurlSyntax syntax = new CurlSyntax(terminal.in());
        IdempotencyCheck.Builder check = curl.request(syntax);
        trust.context().ifPresent(check::sslContext);
        set("--effects", effects, url -> check.effects(CurlSyntax.url(url)));
        set("--effects-header", effectsHeaders, lines -> syntax.headers(lines, check::effectsHeader));
        set("--effects-lag", effectsLag, check::effectsLag);
        set("--other-user", otherUser, lines -> syntax.headers(lines, check::otherUserHeader));
        set("--changed-data", changedData, data -> check.changedBody(syntax.binary(data)));
        set("--key-header", keyHeader, check::keyHeader);
        set("--rounds", rounds, count -> check.rounds(clampToInt(count)));
        set("--racers", racers, count -> check.racers(clampToInt(count)));
        set("--timeout", timeout, check::timeout);
        try {
            return check.build();
        } catch (IllegalArgumentException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }

    /** Uses a flag's value if it was given. If the value is refused, the error names the flag. */
    static <T> void set(String flag, @Nullable T value, Function<T, Object> use) {
        if (value != null) {
            UsageException.forFlag(flag, () -> use.apply(value));
        }
    }

    private static int clampToInt(long number) {
        return (int) Math.max(Integer.MIN_VALUE, Math.min(number, Integer.MAX_VALUE));
    }

    private void print(Report report) {
        try {
            if ("-".equals(junit)) {
                terminal.println(report.toJUnitXml(strict));
            } else {
                terminal.println(json ? report.toJson() : "\n" + report);
            }
            terminal.flush();
        } catch (OutputClosedException e) {
            // The exit code must still tell the verdict.
        }
    }

    private void writeJUnit(String xml) {
        if (junit != null && !junit.equals("-")) {
            try (OutputStream file = new FileOutputStream(junit)) {
                file.write(xml.getBytes(UTF_8));
            } catch (IOException e) {
                throw new CommandFailedException("Could not write the --junit file: " + e.getMessage());
            }
        }
    }

    private static String names(Report report, Set<Verdict> verdicts) {
        return report.findings().stream()
                .filter(finding -> verdicts.contains(finding.verdict()))
                .map(Finding::check)
                .collect(Collectors.joining(", "));
    }
}
