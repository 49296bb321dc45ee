"""What a chat request really sends: its messages, tools and images, inside the model's template."""

from tokviz.chat.bodies import parse_chat
from tokviz.chat.counting import ChatCount, count_chat
from tokviz.chat.formats import chat_format
from tokviz.chat.gap import explain_gap, other_model, reporter
from tokviz.chat.messages import ROLES, ChatPart, Conversation, Message

__all__ = [
    "ROLES",
    "ChatCount",
    "ChatPart",
    "Conversation",
    "Message",
    "chat_format",
    "count_chat",
    "explain_gap",
    "other_model",
    "parse_chat",
    "reporter",
]
