"""Privacy policies in English prose.

`reading` runs these steps:

1. A file becomes passages: `pages`, `pdf`, `passages`, `records`, `text_tables`.
2. The lexicon marks their words: `phrases`, `lexicon`, `categories`.
3. A sentence is divided into what it affirms and denies: `stance`, `clauses`.
4. Each clause or table row yields a claim: `practices`, `acts`, `recipients`, `handing_over`, `purposes`,
   `rows`, `bank_form`.
5. What stands around a claim completes it: `sections`, `paragraphs`, `context`, `narrowing`.
6. Claims become statements: `flows`, `choices`, `statements`, `remarks`.
"""

from typing import Literal

Kind = Literal["html", "markdown", "text", "pdf"]
