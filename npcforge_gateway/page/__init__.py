"""The index and the chat page."""

from flask import Blueprint

blueprint = Blueprint("page", __name__)
