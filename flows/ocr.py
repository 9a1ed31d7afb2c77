"""The entry point that `ocr.yaml` deploys."""

from scriptid.recognition.flow import ocr_flow

__all__ = ["ocr_flow"]
