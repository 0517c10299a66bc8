from tests.admin import either_house, house

__all__ = ["either_house", "house"]
