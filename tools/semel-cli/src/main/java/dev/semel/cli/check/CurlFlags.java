package dev.semel.cli.check;

import static dev.semel.cli.check.CheckCommand.set;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.check.IdempotencyCheck;
import dev.semel.cli.shell.UsageException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The flags that describe the request, which are the same as curl's. */
final class CurlFlags {
    @Parameters(index = "0", paramLabel = "URL", arity = "0..1", description = "The endpoint, over http or https.")
    @Nullable
    String url;

    @Parameters(index = "1..*", hidden = true)
    List<String> extraArguments = new ArrayList<>();

    @Option(names = "--url", paramLabel = "URL", hidden = true)
    @Nullable
    String urlFlag;

    @Option(
            names = {"-X", "--request"},
            paramLabel = "METHOD",
            description = "Default: POST with a body, otherwise GET")
    @Nullable
    String method;

    @Option(
            names = {"-H", "--header"},
            paramLabel = "H",
            description = "A header, as 'Name: value', or @FILE with one a line. Repeatable.")
    List<String> headers = new ArrayList<>();

    @Option(
            names = {"-d", "--data"},
            paramLabel = "BODY|@FILE",
            description =
                    "The body: a form, unless a header says otherwise. --data-raw, --data-binary and --data-urlencode work as in curl.")
    List<String> data = new ArrayList<>();

    @Option(names = "--data-raw", paramLabel = "BODY", hidden = true)
    List<String> rawData = new ArrayList<>();

    @Option(names = "--data-binary", paramLabel = "BODY|@FILE", hidden = true)
    List<String> binaryData = new ArrayList<>();

    @Option(names = "--data-urlencode", paramLabel = "NAME=VALUE", hidden = true)
    List<String> unencodedData = new ArrayList<>();

    @Option(
            names = {"-u", "--user"},
            paramLabel = "USER:PASSWORD",
            description = "Basic credentials.")
    @Nullable
    String user;

    @Option(
            names = {"-b", "--cookie"},
            paramLabel = "NAME=VALUE",
            description = "Cookies.")
    List<String> cookies = new ArrayList<>();

    @Option(
            names = {"-A", "--user-agent"},
            paramLabel = "NAME",
            hidden = true)
    @Nullable
    String userAgent;

    /** These say how curl should behave and nothing about the request, so a pasted line may keep them. */
    @Option(
            names = {
                "-s",
                "--silent",
                "-S",
                "--show-error",
                "-i",
                "--include",
                "-v",
                "--verbose",
                "-f",
                "--fail",
                "-g",
                "--globoff",
                "-L",
                "--location",
                "--compressed"
            },
            hidden = true)
    boolean[] ignored = {};

    IdempotencyCheck.Builder request(CurlSyntax syntax) {
        IdempotencyCheck.Builder check =
                UsageException.forFlag("URL", () -> IdempotencyCheck.builder(CurlSyntax.url(url())));
        set("--request", method, check::method);
        Set<String> named = UsageException.forFlag("--header", () -> syntax.headers(headers, check::header));
        Optional<byte[]> body = UsageException.forFlag("--data", () -> body(syntax));
        body.ifPresent(bytes -> set("--data", bytes, check::body));
        if (body.isPresent() && !named.contains("content-type")) {
            check.header("Content-Type", "application/x-www-form-urlencoded");
        }
        if (!named.contains("authorization")) {
            set("--user", user, pair -> check.header("Authorization", basic(pair)));
        }
        if (!named.contains("user-agent")) {
            set("--user-agent", userAgent, name -> check.header("User-Agent", name));
        }
        if (!cookies.isEmpty() && !named.contains("cookie")) {
            set("--cookie", cookies, pairs -> check.header("Cookie", cookie(pairs)));
        }
        return check;
    }

    private String url() {
        if ("curl".equals(url)) {
            throw new UsageException("Put `semel check` in place of the word curl");
        }
        List<String> given = Stream.of(Stream.ofNullable(url), Stream.ofNullable(urlFlag), extraArguments.stream())
                .flatMap(some -> some)
                .toList();
        if (given.stream().anyMatch(argument -> argument.startsWith("{"))) {
            throw new UsageException(
                    "Give a JSON body with -d and a Content-Type header. Here --json chooses the output");
        }
        if (given.size() != 1) {
            throw new UsageException(
                    given.isEmpty()
                            ? "URL is needed. See `semel check --help`"
                            : "Give one URL, and put quotes around a value that has spaces");
        }
        return given.get(0);
    }

    private Optional<byte[]> body(CurlSyntax syntax) {
        return Stream.of(
                        data.stream().map(syntax::withoutLineBreaks),
                        rawData.stream().map(text -> text.getBytes(UTF_8)),
                        binaryData.stream().map(syntax::binary),
                        unencodedData.stream().map(syntax::urlEncoded))
                .flatMap(parts -> parts)
                .map(part -> new String(part, ISO_8859_1))
                .reduce((body, part) -> body + "&" + part)
                .map(body -> body.getBytes(ISO_8859_1));
    }

    private static String basic(String pair) {
        if (!pair.contains(":")) {
            throw new IllegalArgumentException("Give USER:PASSWORD, or USER: if there is no password");
        }
        return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
    }

    private static String cookie(List<String> pairs) {
        if (!pairs.stream().allMatch(pair -> pair.contains("="))) {
            throw new IllegalArgumentException("Give NAME=VALUE. A cookie file is not read");
        }
        return String.join("; ", pairs);
    }
}
