"""Settings of conversion. Each field is also a command-line flag and a job-file key."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, model_validator


class ConvertOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    pdf: Literal["fast", "layout", "vlm"] = Field("fast", description="how PDFs are read")
    ocr: Literal["auto", "tesseract", "off"] = Field(
        "auto", description="OCR engine for the pages that need it"
    )
    ocr_lang: str = Field("eng", description="Tesseract's languages, such as deu+fra")
    ocr_pictures: bool = Field(
        False, description="read the words in documents' charts and pictures"
    )
    password: list[SecretStr] = Field([], description="a password to try; may be repeated")
    models_dir: str | None = Field(None, description="folder with the layout or VLM weights")
    redact: bool = Field(False, description="replace personal data with placeholders")
    redact_names: str | None = Field(None, description="NER model that finds names to redact")

    max_file_mb: int = Field(1024, gt=0, description="limit on a file's size")
    max_pages: int = Field(20_000, gt=0, description="limit on a document's pages")
    max_megapixels: int = Field(150, gt=0, description="limit on an image's size")
    max_cells: int = Field(5_000_000, gt=0, description="limit on a document's table cells")
    max_depth: int = Field(512, gt=0, description="limit on the nesting of a document's elements")
    max_unpacked_mb: int = Field(
        16_384, gt=0, description="limit on the unpacked size of an archive"
    )

    @model_validator(mode="after")
    def _names_imply_redaction(self) -> Self:
        self.redact = self.redact or bool(self.redact_names)
        return self
