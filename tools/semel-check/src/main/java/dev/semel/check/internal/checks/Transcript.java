package dev.semel.check.internal.checks;

import dev.semel.check.internal.http.Exchange;
import dev.semel.check.internal.http.Header;
import dev.semel.check.internal.http.Request;
import dev.semel.check.internal.http.Response;
import dev.semel.check.internal.report.CheckResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns requests and responses into text that is safe to show. All of a report's text comes from here. */
final class Transcript {
    private static final int MAX_BODY_LENGTH = 400;
    private static final int MAX_LINE_LENGTH = 600;
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}\\x{FFFE}\\x{FFFF}]");
    private static final Pattern SHOWN_HEADERS =
            Pattern.compile("location|allow|retry-after|content-(type|length)|etag|last-modified");

    private final String keyHeader;
    private final SecretMask secrets;

    Transcript(Plan plan) {
        keyHeader = plan.keyHeader();
        secrets =
                new SecretMask(Stream.of(Optional.of(plan.request()), plan.changed(), plan.otherUser(), plan.effects())
                        .flatMap(Optional::stream)
                        .toList());
    }

    CheckResult result(String check, Judgement judgement) {
        return new CheckResult(check, judgement.verdict(), safe(judgement.reason()), lines(judgement.evidence()));
    }

    String name(Request request) {
        return request.method() + " " + url(request);
    }

    String url(Request request) {
        return request.origin() + safe(request.target());
    }

    /** Masks, cuts and escapes the text. Masking comes first, so that a cut cannot leave part of a secret. */
    String safe(String text) {
        return safe(text, MAX_LINE_LENGTH);
    }

    private String safe(String text, int maxLength) {
        String masked = secrets.maskIn(text);
        String cut = masked.length() > maxLength ? masked.substring(0, maxLength) + "..." : masked;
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
                addResponse(exchange, lines);
                previous = sent;
            }
            if (trial.counted()) {
                lines.add("Count of effects: " + trial.before() + " before, " + trial.after() + " after");
            }
        }
        return List.copyOf(lines);
    }

    private void addRequest(Request request, List<String> lines) {
        lines.add("  > " + name(request));
        for (Header header : request.headers()) {
            boolean shown = header.is(keyHeader) || SecretMask.isHarmless(header);
            lines.add("  > " + header.name() + ": " + (shown ? safe(header.value()) : SecretMask.MASK));
        }
        addBody("  > ", request.text(), lines);
    }

    private void addResponse(Exchange exchange, List<String> lines) {
        Response response = exchange.response();
        boolean describesContent =
                Set.of("GET", "HEAD").contains(exchange.request().method());
        lines.add("  < " + safe(response.summary()));
        response.headers().stream()
                .filter(header -> header.matches(SHOWN_HEADERS) || header.matches(Response.REPLAY_MARK))
                .filter(header -> describesContent
                        || !header.name().toLowerCase(Locale.ROOT).startsWith("content-"))
                .limit(8)
                .forEach(header -> lines.add("  < " + safe(header.name() + ": " + header.value())));
        if (response.arrived()) {
            addBody("  < ", response.body(), lines);
        }
    }

    private void addBody(String prefix, String body, List<String> lines) {
        if (!body.isBlank()) {
            lines.add(prefix + safe(body.strip().replaceAll("\\r?\\n[ \\t]*", " "), MAX_BODY_LENGTH));
        }
    }
}
