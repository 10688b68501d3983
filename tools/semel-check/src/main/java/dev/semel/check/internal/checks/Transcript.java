package dev.semel.check.internal.checks;

import static dev.semel.check.Verdict.PASSED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.check.Finding;
import dev.semel.check.internal.http.Exchange;
import dev.semel.check.internal.http.Header;
import dev.semel.check.internal.http.Request;
import dev.semel.check.internal.http.Response;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns requests and answers into text that is safe to show. Whatever leaves a run as text passes through here. */
final class Transcript {
    private static final int LONGEST_BODY = 400;
    private static final int LONGEST_LINE = 600;
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}\\x{FFFE}\\x{FFFF}]");
    private static final Pattern OF_INTEREST =
            Pattern.compile("location|allow|retry-after|content-(type|length)|etag|last-modified");

    private final String keyHeader;
    private final SecretMask credentials;

    Transcript(Plan plan) {
        keyHeader = plan.keyHeader();
        credentials =
                new SecretMask(Stream.of(Optional.of(plan.request()), plan.changed(), plan.otherUser(), plan.effects())
                        .flatMap(Optional::stream)
                        .toList());
    }

    Finding finding(String check, Judgement judgement) {
        List<String> evidence = judgement.verdict() == PASSED ? List.of() : lines(judgement.evidence());
        return new Finding(check, judgement.verdict(), safe(judgement.reason()), evidence);
    }

    String name(Request request) {
        return request.method() + " " + url(request);
    }

    String url(Request request) {
        return request.origin() + safe(request.target());
    }

    /** Masked, cut and escaped, in that order, so that no part of a credential is left over. */
    String safe(String text) {
        return safe(text, LONGEST_LINE);
    }

    private String safe(String text, int longest) {
        String masked = credentials.maskIn(text);
        String cut = masked.length() > longest ? masked.substring(0, longest) + "..." : masked;
        return INVISIBLE
                .matcher(cut)
                .replaceAll(found ->
                        String.format(Locale.ROOT, "\\\\u%04x", found.group().codePointAt(0)));
    }

    private List<String> lines(List<Trial> trials) {
        List<String> lines = new ArrayList<>();
        byte[] previous = {};
        for (Trial trial : trials) {
            for (Exchange exchange : trial.exchanges()) {
                byte[] sent = exchange.request().bytes();
                boolean repeated = Arrays.equals(sent, previous);
                lines.add(exchange.label() + (repeated ? " (the same request)" : ""));
                if (!repeated) {
                    addRequest(exchange.request(), lines);
                }
                addAnswer(exchange, lines);
                previous = sent;
            }
            if (trial.counted()) {
                lines.add("Count of effects: " + trial.before() + " before, " + trial.after() + " after");
            }
        }
        return lines;
    }

    private void addRequest(Request request, List<String> lines) {
        lines.add("  > " + name(request));
        for (Header header : request.headers()) {
            boolean shown = header.is(keyHeader) || SecretMask.isHarmless(header);
            lines.add("  > " + header.name() + ": " + (shown ? safe(header.value()) : SecretMask.MASK));
        }
        addBody("  > ", new String(request.body(), UTF_8), lines);
    }

    private void addAnswer(Exchange exchange, List<String> lines) {
        Response answer = exchange.answer();
        boolean describesContent =
                Set.of("GET", "HEAD").contains(exchange.request().method());
        lines.add("  < " + safe(answer.summary()));
        answer.headers().stream()
                .filter(header -> header.matches(OF_INTEREST) || header.matches(Response.REPLAY_MARK))
                .filter(header -> describesContent
                        || !header.name().toLowerCase(Locale.ROOT).startsWith("content-"))
                .limit(8)
                .forEach(header -> lines.add("  < " + safe(header.name() + ": " + header.value())));
        if (answer.arrived()) {
            addBody("  < ", answer.body(), lines);
        }
    }

    private void addBody(String prefix, String body, List<String> lines) {
        if (!body.isBlank()) {
            lines.add(prefix + safe(body.strip().replaceAll("\\r?\\n[ \\t]*", " "), LONGEST_BODY));
        }
    }
}
