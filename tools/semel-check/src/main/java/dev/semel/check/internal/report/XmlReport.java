package dev.semel.check.internal.report;

import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.PASSED;
import static dev.semel.check.Verdict.SKIPPED;
import static dev.semel.check.Verdict.WARNING;

import dev.semel.check.Finding;
import dev.semel.check.Report;
import dev.semel.check.Verdict;
import java.io.StringWriter;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** A report for CI servers. JUnit's format has no warning, and a skipped test is the nearest that is not a pass. */
public final class XmlReport {
    private XmlReport() {}

    public static String of(Report report, boolean strict) {
        long doubtful = report.count(WARNING) + report.count(INCONCLUSIVE);
        StringWriter text = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
            xml.writeStartDocument("UTF-8", "1.0");
            xml.writeCharacters("\n");
            xml.writeStartElement("testsuite");
            xml.writeAttribute("name", "semel check " + report.target());
            xml.writeAttribute("tests", String.valueOf(report.findings().size()));
            xml.writeAttribute("failures", String.valueOf(report.count(FAILED) + (strict ? doubtful : 0)));
            xml.writeAttribute("errors", "0");
            xml.writeAttribute("skipped", String.valueOf(report.count(SKIPPED) + (strict ? 0 : doubtful)));
            for (Finding finding : report.findings()) {
                xml.writeCharacters("\n  ");
                xml.writeStartElement("testcase");
                xml.writeAttribute("classname", report.target());
                xml.writeAttribute("name", finding.check());
                writeOutcome(finding, strict, xml);
                xml.writeEndElement();
            }
            xml.writeCharacters("\n");
            xml.writeEndDocument();
            xml.close();
        } catch (XMLStreamException e) {
            throw new IllegalStateException(e);
        }
        return text.toString();
    }

    private static void writeOutcome(Finding finding, boolean strict, XMLStreamWriter xml) throws XMLStreamException {
        Verdict verdict = finding.verdict();
        if (verdict != PASSED) {
            xml.writeStartElement(verdict == FAILED || (strict && verdict != SKIPPED) ? "failure" : "skipped");
            xml.writeAttribute("message", verdict.word() + ": " + finding.reason());
            xml.writeCharacters(String.join("\n", finding.evidence()));
            xml.writeEndElement();
        }
    }
}
